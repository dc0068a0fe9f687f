'use strict';
// A carousel starts its interval again on mouseleave and overwrites the id, so the first is never cleared.
const { runPage } = require('./lib/browser');

function app({ text, FIXED }) {
  function mountCarousel(id) {
    const element = document.getElementById('app').appendChild(document.createElement('section'));
    const slides = Array.from({ length: 6 }, (_, k) => text(500, id + '.' + k));
    let timer;
    function advanceSlide() { element.textContent = slides[Date.now() % slides.length]; }
    function play() {
      if (FIXED) clearInterval(timer);
      timer = setInterval(advanceSlide, 600000);
    }
    element.addEventListener('mouseleave', play);
    play();
    return { element, unmount() { clearInterval(timer); element.remove(); } };
  }
  return function round(id) {
    const carousel = mountCarousel(id);
    carousel.element.dispatchEvent(new Event('mouseleave'));
    carousel.unmount();
  };
}

runPage({ app });
