// node run.mjs MODULE.wasm OUTPUT.tar
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";

/** @type {Uint8Array[]} */
const pieces = [];
/** @type {(start: number, length: number) => void} */
const sink = (start, length) => {
  pieces.push(new Uint8Array(instance.exports.memory.buffer, start, length).slice());
};
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host: { sink } });

console.log([-5, 5, 7].map((n) => instance.exports.sign(n)).join(" "));
instance.exports.write_coverage(randomBytes(8).readBigUInt64LE());
writeFileSync(process.argv[3], Buffer.concat(pieces));
