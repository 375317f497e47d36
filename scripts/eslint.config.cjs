// For scripts/check-js.sh. The report's scripts are plain browser scripts, not modules.
const js = require("@eslint/js");
const globals = require("globals");

const NEVER_MARKUP = "Chats and names are users' text: add them as text nodes.";

module.exports = [
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, sourceType: "script", globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: NEVER_MARKUP })),
      ],
    },
  },
];
