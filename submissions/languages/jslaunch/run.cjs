// Runs a .js file as Node would, as the main CommonJS module. Deno would take it for an ES module.
process.argv.splice(1, 1);
require("node:module")._load(process.argv[1] = require("node:path").resolve(process.argv[1]), null, true);
