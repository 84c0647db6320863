// Usage: node time_dagitty.js ENGINE TASK < model.txt
// Prints the median seconds that DAGitty's engine takes for the task. ENGINE is its dagitty-alg.js.
const { readFileSync } = require("node:fs");
const { runInThisContext } = require("node:vm");

const [enginePath, taskName] = process.argv.slice(2);
const library = runInThisContext(`(() => { ${readFileSync(enginePath, "utf8")}\nreturn DAGitty; })()`);
const model = library.GraphParser.parseGuess(readFileSync(0, "utf8"));
const analyzer = library.GraphAnalyzer;

const task = {
  live() {
    library.GraphTransformer.causalFlowGraph(model);
    library.GraphTransformer.activeBiasGraph(model);
    analyzer.isAdjustmentSet(model);
    analyzer.listMsasTotalEffect(model, [], [], 20);
  },
  instruments: () => analyzer.conditionalInstruments(model),
  implications: () => analyzer.listMinimalImplications(model, 10),
}[taskName];

task(); // lets the compiler warm up
const times = [];
const deadline = performance.now() + 700;
while (times.length < 3 || performance.now() < deadline) {
  const start = performance.now();
  task();
  times.push((performance.now() - start) / 1000);
}
console.log(times.sort((first, second) => first - second)[times.length >> 1]);
