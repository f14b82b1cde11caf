import js from "@eslint/js";
import globals from "globals";

const underNode = ["*.js", "tools/**", "**/*.mjs"];

export default [
  { ignores: [".venv/", "build/", "tests/", "**/vendor/"] },
  js.configs.recommended,
  { ignores: underNode, languageOptions: { globals: globals.browser } },
  { files: underNode, languageOptions: { globals: globals.node } },
  {
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector:
            "AssignmentExpression[left.property.name=/^on/] > ArrowFunctionExpression[body.operator='&&']",
          message: "A handler that returns false cancels its event. Use `if` in a block.",
        },
      ],
      // A program's text may only ever enter a page as text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
