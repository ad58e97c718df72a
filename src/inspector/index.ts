export { createXStateInspectBridge } from './bridge';
export { toMermaid } from './mermaid';
export { renderTracePage } from './offlinePage';
export { disposeTraceServer } from './server';
