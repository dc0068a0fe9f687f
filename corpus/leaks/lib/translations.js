'use strict';
// The module that module-reload.js loads again and again.
const messages = Array.from({ length: 60 }, (_, id) => ({ id, text: Buffer.alloc(100, 'message ' + id).toString() }));

exports.translate = (id) => messages[id].text;
