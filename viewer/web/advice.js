// Words heapflame's messages for a page, where there are no options to give.

/** @type {[RegExp, string][]} What a page can do in place of an option or a command. */
const FOR_A_PAGE = [
  [/^heapflame: (?:warning: )?/gm, ''],
  [/ \(--(?:noise-floor|limit|min-percent)\b[^)]*\)/g, ''],
  [/--input-format can choose one: /g, 'Drop a file of one of these formats: '],
  [/give --source-maps /g, 'drop '],
  [/, or --ignore it\b/g, ''],
  [/^--avoid matches no name in this snapshot/g, 'nothing in this snapshot has that name'],
  [/`heapflame FILE` lists/g, 'The table of holders lists'],
  [/`heapflame objects` lists/g, 'The table of classes leads to'],
  [/Without a target, `heapflame tree` lists/g, 'The graph shows'],
  [/`heapflame diff` of the first and the last snapshot/g, 'the Change view'],
];
const OPTION = /[ (]--[a-z]/;

/** If the advice needs an option, this says to use the command line instead. @param {string} message */
export function forPage(message) {
  const worded = FOR_A_PAGE.reduce((text, [pattern, words]) => text.replace(pattern, words), message);
  const needsCommand = OPTION.test(worded.replace(/`[^`]*`|\(esbuild [^)]*\)/g, ''));
  return needsCommand ? `${worded}\nThe viewer has no options, so that needs the heapflame command.` : worded;
}
