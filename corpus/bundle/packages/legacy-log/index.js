const logLines = [];
exports.write = (line) => logLines.push(line);
