import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build/', 'dist/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { ignores: ['render/web/', 'viewer/web/'], languageOptions: { globals: globals.node } },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
  { files: ['render/web/*.js', 'viewer/web/*.js'], languageOptions: { sourceType: 'module', globals: globals.browser } },
  { files: ['corpus/bundle/**'], languageOptions: { sourceType: 'module' } },
  { files: ['viewer/worker.js'], languageOptions: { globals: globals.worker } },
  // These hand functions to a page.
  { files: ['live/page/**', 'tests/browser/**', 'tests/viewer/**', 'corpus/**'], languageOptions: { globals: globals.browser } },
];
