// A script for a vm context that has `fs`. Its value is a function that undoes it.
/* global fs */
(function countReads() {
  const original = fs.readFile;
  const reads = [];
  fs.readFile = function countedReadFile(file, ...rest) {
    reads.push(file);
    return original(file, ...rest);
  };
  return () => Object.assign(fs, { readFile: original });
})();
