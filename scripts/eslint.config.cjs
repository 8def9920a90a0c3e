// `.ci/run` installs these packages outside the clone, and names their folder in NODE_PATH.
module.exports = [
  require("@eslint/js").configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: require("globals").browser } },
];
