// The pipe to the supervisor; ../__init__.py describes the format. The event loop never gets to run, so
// nothing that a bot leaves pending ever happens.
const { stdin, stdout } = Deno;
const decoder = new TextDecoder();
const encoder = new TextEncoder();
const NEWLINE = 10;
let buffer = new Uint8Array(1 << 16);

// The supervisor waits for each reply, so there is never more than one line to read.
function receive() {
  let length = 0;
  while (length === 0 || buffer[length - 1] !== NEWLINE) {
    if (length === buffer.length) {
      const larger = new Uint8Array(2 * length);
      larger.set(buffer);
      buffer = larger;
    }
    const count = stdin.readSync(buffer.subarray(length));
    if (count === null) return null;
    length += count;
  }
  return JSON.parse(decoder.decode(buffer.subarray(0, length)));
}

function send(line) {
  const bytes = encoder.encode(line + "\n");
  for (let sent = 0; sent < bytes.length; ) sent += stdout.writeSync(bytes.subarray(sent));
}

/**
 * `load(source, params)` returns a problem, or nothing. `call(seed, args, histories)` returns
 * { json, log, problem }, where a problem is [kind, message, line], or nothing if the host is spoiled.
 * `compact(item)` gives the form in which an item of a history is kept.
 */
export function serve(load, call, compact = (item) => item) {
  send("ready");
  const unloadable = load(...receive());
  send(JSON.stringify([[null], unloadable ? [[0, "", ...unloadable]] : []]));
  const slots = [];
  for (let calls; (calls = receive()); ) {
    let values = "";
    const notes = [];
    for (let index = 0; index < calls.length; index++) {
      const { 0: slot, 1: seed, 2: args, 3: news } = calls[index];
      const answer = call(seed, args, extend((slots[slot] ??= []), news, compact));
      if (!answer) return send("spoiled");
      const { json, log, problem } = answer;
      values += (index ? "," : "") + (json ?? "null");
      if (log || problem) notes.push([index, log.toWellFormed(), ...(problem ?? [null, "", null])]);
    }
    send(`[[${values}],${JSON.stringify(notes)}]`);
  }
}

function extend(histories, news, compact) {
  if (histories.length > news.length / 2) histories.length = news.length / 2;
  for (let index = 0; index < news.length / 2; index++) {
    if (news[2 * index] === 0) histories[index] = [];
    for (const item of news[2 * index + 1]) histories[index].push(compact(item));
  }
  return histories;
}
