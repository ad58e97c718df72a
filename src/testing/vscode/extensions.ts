import { state } from './state';

/** One for each manifest that was given to `host.contribute`. */
export const extensions = {
  get all() {
    return [...state.extensions];
  },

  getExtension: (id: string) =>
    state.extensions.find((extension) => extension.id.toLowerCase() === id.toLowerCase()),
};
