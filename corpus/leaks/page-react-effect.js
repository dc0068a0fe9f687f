'use strict';
// A React effect subscribes to a store and returns no cleanup, so each unmounted component stays alive.
const { runPage } = require('./lib/browser');

function app({ text, FIXED }) {
  const { React, ReactDOM, ReactDOMClient } = window;
  const store = { storeSubscribers: new Set() };

  function Inbox({ id }) {
    const [unread, setUnread] = React.useState(0);
    const messages = React.useMemo(() => Array.from({ length: 8 }, (_, k) => text(300, id + '.' + k)), [id]);
    React.useEffect(() => {
      const onChange = () => setUnread(messages.length);
      store.storeSubscribers.add(onChange);
      return FIXED ? () => { store.storeSubscribers.delete(onChange); } : undefined;
    }, [messages]);
    return React.createElement('ul', { title: unread }, messages.map((key) => React.createElement('li', { key }, key)));
  }

  const root = ReactDOMClient.createRoot(document.getElementById('app'));
  return (id) => ReactDOM.flushSync(() => root.render(React.createElement(Inbox, { key: id, id })));
}

runPage({ app, packages: { React: 'react', ReactDOM: 'react-dom', ReactDOMClient: 'react-dom/client' } });
