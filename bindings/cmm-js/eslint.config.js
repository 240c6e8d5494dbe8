import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["package/wasm", "package/types"] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
];
