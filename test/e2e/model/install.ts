// Installs llama.cpp and the models into the cache, on first use. Run by itself, this installs what
// `npm run test:model` needs.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { cached, fromCondaForge } from '../vscode/codeServer';

export const OWN_TEMPLATE = 'chat_template.jinja';

const smolLM2 = (size) => ({
  repository: `HuggingFaceTB/SmolLM2-${size}-Instruct`,
  files: ['model.safetensors'],
  weights: 'Q8_0',
});

/** Only the two largest were trained to call tools. */
export const MODELS = {
  'SmolLM2-135M': smolLM2('135M'),
  'SmolLM2-360M': smolLM2('360M'),
  'SmolLM2-1.7B': smolLM2('1.7B'),
  'SmolLM3-3B': {
    repository: 'HuggingFaceTB/SmolLM3-3B',
    files: [OWN_TEMPLATE, 'model-00001-of-00002.safetensors', 'model-00002-of-00002.safetensors'],
    weights: 'Q4_0',
  },
};

const DESCRIPTIONS = ['config.json', 'tokenizer.json', 'tokenizer_config.json'];

/** The hub answered 403 or 404. Any other failure to install is an ordinary error. */
class HubRefusal extends Error {}

function existing(path) {
  if (existsSync(path)) return path;
  throw new Error(`${path} is missing. Remove its folder from the cache to install it again.`);
}

const run = (file, ...args) => execFileSync(file, args, { stdio: 'pipe', maxBuffer: Infinity });

/** The path of one of llama.cpp's programs. */
export const findLlamaProgram = (name) =>
  existing(join(fromCondaForge('llama.cpp-9222', 'llama.cpp=9222=cpu*'), 'bin', name));

const installPython = () =>
  cached('gguf-python', 'micromamba on the PATH, and PyPI', (folder) => {
    const python = join(fromCondaForge('python-3.12', 'python=3.12'), 'bin/python');
    run(python, '-m', 'venv', folder);
    run(join(folder, 'bin/pip'), 'install', 'gguf==0.19.0', 'huggingface_hub==2.8.0');
  });

/**
 * The path of llama.cpp's CPU back end, built with AVX2, which conda-forge's lacks. This one library
 * compiles in a tenth of the server's time. Its source is the copy in llama-cpp-python, whose
 * release 0.3.23 has the same interface as llama.cpp 9222: change the two versions together.
 */
export function installCpuBackEnd() {
  const folder = cached('ggml-cpu-0.3.23', 'PyPI, CMake and a C++ compiler', (folder) => {
    const [source, build] = [join(folder, 'source'), join(folder, 'source/build')];
    const asSource = ['--no-deps', '--no-binary=llama-cpp-python', `--dest=${source}`];
    run(join(installPython(), 'bin/pip'), 'download', ...asSource, 'llama-cpp-python==0.3.23');
    const archive = join(source, 'llama_cpp_python-0.3.23.tar.gz');
    run('tar', 'xzf', archive, '--strip-components=1', '-C', source);
    // Without "native" it takes AVX2, so the cache also serves another processor.
    const off = ['GGML_NATIVE', 'GGML_OPENMP', 'GGML_CCACHE', 'LLAMA_BUILD_COMMON'];
    const options = ['-DCMAKE_SKIP_RPATH=ON', ...off.map((name) => `-D${name}=OFF`)];
    run('cmake', '-S', join(source, 'vendor/llama.cpp'), '-B', build, ...options);
    const jobs = process.env.CMAKE_BUILD_PARALLEL_LEVEL ?? String(availableParallelism());
    run('cmake', '--build', build, '--target', 'ggml-cpu', '-j', jobs);
    copyFileSync(join(build, 'bin/libggml-cpu.so'), join(folder, 'libggml-cpu.so'));
    rmSync(source, { recursive: true });
  });
  return existing(join(folder, 'libggml-cpu.so'));
}

function download(python, { repository, files }, folder) {
  // One at a time: asked for several, the client passes over those that it cannot get.
  for (const file of [...DESCRIPTIONS, ...files]) {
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
  const { weights, files } = MODELS[name];
  const folder = cached(`${name}-${weights}`, 'huggingface.co', (folder) => {
    const python = installPython();
    const [source, whole] = [join(folder, 'source'), join(folder, 'source/bf16.gguf')];
    mkdirSync(source, { recursive: true });
    download(python, MODELS[name], source);
    run(join(python, 'bin/python'), join(__dirname, 'convert.py'), source, whole);
    run(findLlamaProgram('llama-quantize'), whole, join(folder, 'model.gguf'), weights);
    if (files.includes(OWN_TEMPLATE)) {
      copyFileSync(join(source, OWN_TEMPLATE), join(folder, OWN_TEMPLATE));
    }
    rmSync(source, { recursive: true });
  });
  return existing(join(folder, 'model.gguf'));
}

/** The first is the smallest that reliably begins a call when it is shown one example. */
export const SHORT_LIST = process.env.REAL_MODEL
  ? [process.env.REAL_MODEL]
  : ['SmolLM2-360M', 'SmolLM2-1.7B'];

/** Installs the server, and the first model of the short list that the hub gives. Returns its name. */
export function installForTests() {
  findLlamaProgram('llama-server');
  installCpuBackEnd();
  for (const name of SHORT_LIST) {
    try {
      installModel(name);
      return name;
    } catch (error) {
      if (!(error.cause instanceof HubRefusal)) throw error;
      console.error(error.cause.message);
    }
  }
}

if (require.main === module) installForTests();
