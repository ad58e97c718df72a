"""Writes a SmolLM2 or SmolLM3 checkpoint as GGUF: convert.py FOLDER FILE.

llama.cpp's own converter is in none of its packages and needs PyTorch. This uses the library that
it is built on.
"""

import json
import sys
from pathlib import Path

import gguf
from gguf.utility import SafetensorsLocal

folder, target = Path(sys.argv[1]), sys.argv[2]
config = json.loads((folder / "config.json").read_text())
layers = config["num_hidden_layers"]
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

architecture = config["model_type"]
writer = gguf.GGUFWriter(target, architecture)
writer.add_block_count(layers)
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

tokenizer = json.loads((folder / "tokenizer.json").read_text())
added = tokenizer["added_tokens"]
vocabulary = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
types = {
    token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
    for token in added
}
tokens = sorted(vocabulary, key=vocabulary.get)
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre({"llama": "smollm", "smollm3": "smaug-bpe"}[architecture])
writer.add_token_list(tokens)
writer.add_token_types([types.get(token, gguf.TokenType.NORMAL) for token in tokens])
writer.add_add_bos_token(False)
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
bf16 = gguf.GGMLQuantizationType.BF16
for path in sorted(folder.glob("*.safetensors")):
    with SafetensorsLocal(path) as tensors:
        for name, tensor in tensors.items():
            assert tensor.dtype == "BF16", f"{name} is {tensor.dtype}"
            gguf_name = names.get_name(name, try_suffixes=[".weight"])
            if len(tensor.shape) == 1:
                writer.add_tensor(gguf_name, gguf.dequantize(tensor.mmap_bytes(), bf16))
                continue
            rows = tensor.mmap_bytes().reshape(tensor.shape[0], -1)
            if count := heads.get(name.split(".")[-2]):
                # For rotary embeddings, Hugging Face pairs a head's halves, and llama.cpp neighbours.
                rows = rows.reshape(count, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
            writer.add_tensor(gguf_name, rows, raw_dtype=bf16)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
