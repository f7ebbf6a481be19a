import { bundle } from '../../scripts/bundle.js';
import { BUILD } from './paths.js';

export default () => bundle(BUILD);
