/** A reporter that ends the run with one plain line, for CI logs and scripts. */
export const tally = {
  onTestRunEnd(modules) {
    const states = modules.flatMap((module) => [...module.children.allTests()]).map((test) => test.result().state);
    const [passed, failed] = ['passed', 'failed'].map((wanted) => states.filter((state) => state === wanted).length);
    const skipped = states.length - passed - failed;
    console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`);
  },
};
