// Gives a TypeScript module what it would have once tsc had made CommonJS of it.
import { createRequire } from "node:module";
import { dirname } from "node:path";
import process from "node:process";

const file = process.argv[1];
const require = createRequire(file);
require.main = { exports: {} };
Object.assign(globalThis, { require, module: require.main, __filename: file, __dirname: dirname(file) });
