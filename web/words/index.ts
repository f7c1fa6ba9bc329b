import { language } from '../state/preferences.js';
import { en, type Words } from './en.js';
import { ja } from './ja.js';

/** A component that calls this is drawn again when the language changes. */
export function words(): Words {
  return { en, ja }[language.value];
}
