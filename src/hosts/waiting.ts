export { untilCancelled } from '../util/cancellation';
export { enqueue } from './enqueue';
