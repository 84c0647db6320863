// Usage: node time_dagitty.js ENGINE TASK < request.json
// The request holds a `model` and `ours`, the answers of DAG Studio. ENGINE is DAGitty's dagitty-alg.js.
// Prints the median CPU seconds that the engine takes for the task, and whether it agrees with those answers.
const { readFileSync } = require("node:fs");
const { runInThisContext } = require("node:vm");

const [enginePath, taskName] = process.argv.slice(2);
const library = runInThisContext(`(() => { ${readFileSync(enginePath, "utf8")}\nreturn DAGitty; })()`);
const { model: text, ours } = JSON.parse(readFileSync(0, "utf8"));
const model = library.GraphParser.parseGuess(text);
const analyzer = library.GraphAnalyzer;

const task = {
  live() {
    library.GraphTransformer.causalFlowGraph(model);
    const biasing = library.GraphTransformer.activeBiasGraph(model);
    return [biasing, analyzer.isAdjustmentSet(model), analyzer.listMsasTotalEffect(model, [], [], 20)];
  },
  instruments: () => analyzer.conditionalInstruments(model),
  implications: () => analyzer.listMinimalImplications(model, 10),
}[taskName];

const vertices = (names) => names.map((name) => model.getVertex(name));
const same = (first, second) => String(first.map(String).sort()) === String(second.map(String).sort());
const effects = new Set(model.descendantsOf(model.getSources()).map((vertex) => vertex.id));
const isNoEffect = (name) => !effects.has(name);
const isMinimal = (set, works) => works(set) && !set.some((name) => works(set.filter((other) => other !== name)));

// Two lists that are cut short may hold different members, so each of ours is put to the engine instead.
const agrees = {
  live: ([biasing, valid, sets]) =>
    valid === ours.valid &&
    same(biasing.getEdges().map((edge) => [edge.v1.id, "->", edge.v2.id]), ours.biasing_edges) &&
    Math.min(sets.length, 20) === ours.minimal_sets.length &&
    ours.minimal_sets.every((set) => isMinimal(set, (names) => analyzer.isAdjustmentSet(model, vertices(names)))),
  // The engine also offers effects of a mediator as instruments, given that mediator. DAG Studio does not.
  instruments: (found) =>
    same(found.map(([vertex]) => vertex.id).filter(isNoEffect), ours.instruments.map((one) => one.variable).filter(isNoEffect)),
  implications: () =>
    ours.implications.length === 10 &&
    ours.implications.every(({ a, b, given }) =>
      isMinimal(given, (names) => !analyzer.dConnected(model, vertices([a]), vertices([b]), vertices(names))),
    ),
}[taskName];

const answer = task(); // This also lets the compiler warm up.
const times = [];
for (let spent = 0; times.length < 3 || spent < 0.7; spent += times.at(-1)) {
  const start = process.cpuUsage();
  task();
  const { user, system } = process.cpuUsage(start);
  times.push((user + system) / 1e6);
}
console.log(JSON.stringify([times.sort((first, second) => first - second)[times.length >> 1], agrees(answer)]));
