// Puts made-up secrets wherever the language lets a program put text that V8 writes out. Each is
// "SECRET" and the name of its place, and is joined at run time, so that only one is in this source.
'use strict';

function plant() {
  const secret = (place) => ['SEC', 'RET', place].join('');
  const email = (place) => `${secret(place)}@example.com`;
  const payload = () => new Array(8000).fill(1.5);
  const growing = []; // weakly, so that each list has one holder
  const list = () => growing[growing.push(new WeakRef([])) - 1].deref();

  const dataKeys = [
    email('key'),
    `sk_live_${secret('prefixed')}4eC39HqLyjWDarjtT1zdp7dc`,
    `${secret('random')}XqZvKwJbPfGxQzMv`,
    `${secret('hex')}9f86d081884c7d65`,
    `https://api.example.com/v1?token=${secret('url')}`,
    `${secret('password')}hunter2!`,
    `Alice ${secret('name')}`,
    `eyJhbGciOiJIUzI1NiJ9.${secret('jwt')}.SflKxwRJSMeKKF2QT4fw`,
    `${secret('host')}.example.com`,
    `/home/${secret('path')}/notes.txt`,
  ];
  const byKey = Object.fromEntries(dataKeys.map((key) => [key, list()]));
  const bySymbol = { [Symbol(email('symbolkey'))]: list(), [Symbol.for(email('registered'))]: list() };
  const byMapKey = new Map([[secret('mapkey'), list()]]);
  globalThis[email('global')] = list();

  // A computed key also names the function or the class that it is given.
  const closing = (held) => ({
    [email('function')]: () => held,
    get [email('getter')]() { return held; },
  });
  const accessors = closing(list());
  const bound = Object.values(closing(list()))[0].bind(null);
  const [Named, generate, wait, allocate] = Object.values({
    [email('class')]: class { constructor() { this.rows = payload(); } },
    *[email('generator')](rows) { yield; return rows; },
    async [email('async')](rows, until) { await until; return rows; },
    [email('allocator')]() { const rows = []; for (let i = 0; i < 4000; i++) rows.push({ i }); return rows; },
  });
  const tagged = { [Symbol.toStringTag]: email('tag') };
  const never = new Promise(() => {});

  // Code can be given any address.
  const compile = (url) => (0, eval)(`(() => { const kept = []; return function keep() { kept.push(new Array(8000).fill(1.5)); }; })()\n//# sourceURL=${url}`);
  const scripts = [
    `https://cdn.example.com/query.js?access_token=${secret('query')}`,
    `https://cdn.example.com/fragment.js#${secret('fragment')}`,
    `https://admin:${secret('userinfo')}@cdn.example.com/login.js`,
    `data:text/javascript,${secret('dataurl')}`,
  ].map(compile);

  const kept = { values: [], shapes: [], instances: [], suspended: [], allocated: [], weak: new WeakMap(), literal: 'SECRETsource' };
  globalThis.planted = { byKey, bySymbol, byMapKey, accessors, bound, kept, scripts, never };

  function step() {
    for (const rows of growing) rows.deref().push(payload());
    for (const keep of scripts) keep();
    const long = new TextDecoder().decode(new TextEncoder().encode(secret('string').padEnd(70000, '.')));
    const started = generate(payload());
    started.next();
    kept.suspended.push(started, wait(payload(), never));
    kept.instances.push(new Named(), Object.assign(Object.create(tagged), { rows: payload() }));
    kept.allocated.push(allocate());
    kept.values.push(long, long.slice(0, 40), secret('rope').padEnd(20) + long, 4111111111111111, 4111111111111111n);
    for (let i = 0; i < 300; i++) {
      const owner = Symbol(secret('symbol'));
      const error = new Error(secret('error'));
      kept.values.push(owner, error, new RegExp(`^${secret('regexp')}$`), Object(secret('boxed')));
      kept.weak.set(error, secret('weakvalue'));
      kept.shapes.push({ [email('shape')]: [i], role: [i] });
    }
  }
  return { secret, email, list, payload, step };
}

if (typeof module === 'object') module.exports = plant;
