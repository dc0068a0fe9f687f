// Calls into the traced program, over the DevTools protocol.
'use strict';

/**
 * @typedef {object} Connection
 * @property {(method: string, params?: object) => Promise<any>} send
 * @property {(event: string, listener: (params: any) => void) => () => void} on Gives the function that stops listening.
 */

/** Gives undefined where a call fails: a probe that cannot be used, or a program that has ended. */
const ignore = () => undefined;

/** The objects that it is given stay alive until `release`. */
class Remote {
  /** @param {Connection['send']} send @param {string} objectGroup */
  constructor(send, objectGroup) {
    this.send = send;
    this.objectGroup = objectGroup;
  }

  /** Gives the protocol's description of the result. @param {string} method @param {object} params */
  async execute(method, params) {
    const reply = await this.send(method, { objectGroup: this.objectGroup, silent: true, ...params });
    if (reply.exceptionDetails) throw new Error(String(reply.result.description).split('\n')[0]);
    return reply.result;
  }

  /** @param {string} expression @param {number} [contextId] */
  evaluate(expression, contextId) {
    return this.execute('Runtime.evaluate', { expression, contextId });
  }

  /**
   * Calls a function with the object as `this`. It is sent as text, so it may use nothing from outside itself.
   * @param {string} objectId @param {Function | string} source @param {unknown[]} [values] @param {object} [more]
   */
  call(objectId, source, values = [], more = {}) {
    const functionDeclaration = `${source}\n//# sourceURL=heapflame:tracer\n`;
    return this.execute('Runtime.callFunctionOn', { objectId, functionDeclaration, arguments: values.map((value) => ({ value })), ...more });
  }

  /** Gives a copy of a member's value, such as `poll()`. @param {string} objectId @param {string} member */
  async ask(objectId, member) {
    return (await this.call(objectId, `function () { return this.${member}; }`, [], { returnByValue: true })).value;
  }

  /** Its own, private and internal properties, by name. No getter runs. @param {string} objectId @returns {Promise<Map<string, any>>} */
  async propertiesOf(objectId) {
    const { result, privateProperties = [], internalProperties = [] } = await this.send('Runtime.getProperties', { objectId, ownProperties: true });
    return new Map([...result, ...privateProperties, ...internalProperties].map(({ name, value }) => [name, value]));
  }

  /** Its id in V8's snapshots, or 0 if V8 has none for it. @param {string} objectId */
  async idOf(objectId) {
    return Number((await this.send('HeapProfiler.getHeapObjectId', { objectId })).heapSnapshotObjectId);
  }

  release() {
    return this.send('Runtime.releaseObjectGroup', { objectGroup: this.objectGroup }).catch(ignore);
  }
}

module.exports = { Remote, ignore };
