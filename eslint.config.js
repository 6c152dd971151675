import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Players' text must stay text: build nodes instead.",
}));

export default [
  { ignores: ["target/", "fuzz/target/", ".nythros/", "sdk/types/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["services/ops/console/**", "sdk/src/**", "sdk/playground/**"],
    languageOptions: { globals: globals.browser },
    rules: { "no-restricted-properties": ["error", ...markupSinks] },
  },
  { files: ["tests/**", "sdk/test/**", "sdk/scripts/**"], languageOptions: { globals: globals.node } },
];
