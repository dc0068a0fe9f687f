'use strict';
const { expectNoLeak, expectCollected, findLeaks, LeakError } = require('./api/assertions.js');

// In this form, `import { ... }` finds the names too, and both get the one queue of checks.
module.exports = { expectNoLeak, expectCollected, findLeaks, LeakError };
