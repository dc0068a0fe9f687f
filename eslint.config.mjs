import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build/', 'dist/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { ignores: ['render/web/'], languageOptions: { globals: globals.node } },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
  { files: ['render/web/*.js'], languageOptions: { sourceType: 'script', globals: globals.browser } },
  // These hand functions to a page.
  { files: ['tests/browser/**', 'corpus/**'], languageOptions: { globals: globals.browser } },
];
