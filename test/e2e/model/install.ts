// Installs llama.cpp and the models into the cache, on first use.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cached, fromCondaForge } from '../vscode/codeServer';

/** The models, by their repositories. Of these, only the largest was trained to call tools. */
export const MODELS = {
  'SmolLM2-135M': 'HuggingFaceTB/SmolLM2-135M-Instruct',
  'SmolLM2-360M': 'HuggingFaceTB/SmolLM2-360M-Instruct',
  'SmolLM2-1.7B': 'HuggingFaceTB/SmolLM2-1.7B-Instruct',
};

/** conda-forge builds llama.cpp without AVX, where this is several times as fast as four bits. */
const WEIGHTS = 'Q8_0';

const FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors'];

/** The hub answered 403 or 404. Any other failure to install is an ordinary error. */
export class HubRefusal extends Error {}

function existing(path) {
  if (existsSync(path)) return path;
  throw new Error(`${path} is missing. Remove its folder from the cache to install it again.`);
}

/** The path of one of llama.cpp's programs. */
export const findLlamaProgram = (name) =>
  existing(join(fromCondaForge('llama.cpp-9222', 'llama.cpp=9222=cpu*'), 'bin', name));

const installPython = () =>
  cached('gguf-python', 'micromamba on the PATH, and PyPI', (folder) => {
    const python = join(fromCondaForge('python-3.12', 'python=3.12'), 'bin/python');
    execFileSync(python, ['-m', 'venv', folder], { stdio: 'inherit' });
    const packages = ['gguf==0.19.0', 'huggingface_hub==2.8.0'];
    execFileSync(join(folder, 'bin/pip'), ['install', '-q', ...packages], { stdio: 'inherit' });
  });

function download(python, repository, folder) {
  // One at a time: asked for several, the client passes over those that it cannot get.
  for (const file of FILES) {
    const args = ['download', repository, file, '--local-dir', folder];
    const { status, stderr, error } = spawnSync(join(python, 'bin/hf'), args, { encoding: 'utf8' });
    if (status === 0) continue;
    const Failure = /\b40[34]\b/.test(stderr) ? HubRefusal : Error;
    throw new Failure(`${repository} could not be downloaded:\n${stderr}`, { cause: error });
  }
}

/** The path of a model's GGUF file. */
export function installModel(name) {
  if (!Object.hasOwn(MODELS, name)) {
    throw new Error(`There is no model "${name}". There are: ${Object.keys(MODELS).join(', ')}.`);
  }
  const folder = cached(`${name}-${WEIGHTS}`, 'huggingface.co', (folder) => {
    const python = installPython();
    const [source, whole] = [join(folder, 'source'), join(folder, 'source/bf16.gguf')];
    mkdirSync(source, { recursive: true });
    download(python, MODELS[name], source);
    const run = (file, ...args) => execFileSync(file, args, { stdio: 'pipe' });
    run(join(python, 'bin/python'), join(__dirname, 'convert.py'), source, whole);
    run(findLlamaProgram('llama-quantize'), whole, join(folder, 'model.gguf'), WEIGHTS);
    rmSync(source, { recursive: true });
  });
  return existing(join(folder, 'model.gguf'));
}
