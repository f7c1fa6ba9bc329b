/** A reporter that ends the run with one plain line, for CI logs and scripts. */
export const tally = {
  onTestRunEnd(modules) {
    const states = modules.flatMap((module) => [...module.children.allTests()]).map((test) => test.result().state);
    const passed = states.filter((state) => state === 'passed').length;
    console.log(`${passed} passed, ${states.length - passed} failed`);
  },
};
