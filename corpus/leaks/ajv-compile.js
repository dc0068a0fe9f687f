'use strict';
// A schema literal is compiled on every request. Ajv caches by object identity and keeps each validator.
const Ajv = require('ajv');
const { run, FIXED } = require('./lib/harness');

const ajv = new Ajv();
const orderSchema = () => ({
  type: 'object',
  required: ['id', 'items'],
  properties: {
    id: { type: 'integer', minimum: 0 },
    items: { type: 'array', items: { type: 'string', maxLength: 40 } },
  },
});
const validateOrder = ajv.compile(orderSchema());

run({
  rounds: 150,
  round(i) { (FIXED ? validateOrder : ajv.compile(orderSchema()))({ id: i, items: ['pen'] }); },
});
