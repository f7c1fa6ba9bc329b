import { errorDetector } from '../../parsing/failures/detect.js';
import { compilePattern, type Pattern } from '../../parsing/pattern.js';
import type { AgentTraits } from '../../protocol/rpc.js';

interface AgentPatterns {
  detect: ReturnType<typeof errorDetector>;
  ignore: Pattern[];
}

const compiled = new WeakMap<AgentTraits, AgentPatterns>();

/** Compiles an agent's patterns once, and throws a SynapseError when one is invalid. */
export function patternsOf(traits: AgentTraits): AgentPatterns {
  let patterns = compiled.get(traits);
  if (!patterns) {
    const { detection, routing } = traits;
    patterns = {
      detect: detection.enabled ? errorDetector(detection.additional_patterns) : () => [],
      ignore: routing.ignore_patterns.map((source) => compilePattern(source)),
    };
    compiled.set(traits, patterns);
  }
  return patterns;
}
