export { createXStateInspectBridge } from './bridge';
export { toMermaid } from './mermaid';
export { renderTracePage } from './page';
export { disposeTraceServer } from './server';
