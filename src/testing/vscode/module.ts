import * as standIn from '.';
import { explainMissing } from './missing';

/**
 * What every way of importing `vscode` gets. It is a plain object, so that a test can replace a part
 * of the API. With `__esModule`, a compiled `import * as` sees this object itself, and not a copy.
 */
export const vscode = Object.defineProperty({ ...standIn }, '__esModule', { value: true });
explainMissing(vscode);
