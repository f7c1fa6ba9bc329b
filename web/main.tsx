import './main.css';
import { signInFromLink } from './api.js';

await signInFromLink();
