export type { ModelKey } from '../providers/selectModel';
export { fromAiSdk } from './fromAiSdk';
export type { AiSdkModelOptions, KeyedModelOptions, ModelWithKey } from './fromAiSdk';
export { ProviderError } from './ProviderError';
export type { AiSdkModel } from './specification';
