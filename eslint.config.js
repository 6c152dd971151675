import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Players' text must stay text: build nodes instead.",
}));

export default [
  { ignores: ["target/", "fuzz/target/", ".nythros/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["services/ops/console/**"],
    languageOptions: { globals: globals.browser },
    rules: { "no-restricted-properties": ["error", ...markupSinks] },
  },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
