import js from "@eslint/js";
import globals from "globals";

const PARSES_MARKUP = "Users' text must stay text: use textContent or append.";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-eval": "error" } },
  {
    files: ["crates/dashboard/assets/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "AssignmentExpression[left.property.name=/^(inner|outer)HTML$/]", message: PARSES_MARKUP },
        { selector: "CallExpression[callee.property.name='insertAdjacentHTML']", message: PARSES_MARKUP },
      ],
    },
  },
  {
    // Their callbacks run in the page.
    files: ["browser-tests/**"],
    languageOptions: { globals: { ...globals.nodeBuiltin, ...globals.browser } },
    rules: { "no-restricted-properties": ["error", { property: "waitForTimeout", message: "Wait for a condition." }] },
  },
];
