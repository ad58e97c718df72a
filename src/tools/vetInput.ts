export { validateToolInput as vetInput } from './schema/validateToolInput';
