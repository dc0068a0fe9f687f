// Prints the package.json of the tarball. Its command is the static binary itself, with no Node
// process in between, so signals, standard streams and the exit status are the program's own.
'use strict';
const { name, version, description, keywords, license } = require('../../package.json');

const manifest = {
  name,
  version,
  description,
  keywords,
  license,
  os: [process.platform],
  cpu: [process.arch],
  bin: { heapflame: 'bin/heapflame' },
  man: ['share/man/man1/heapflame.1'],
};
console.log(JSON.stringify(manifest, null, 2));
