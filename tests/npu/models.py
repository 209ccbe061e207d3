"""Small instances of real architectures, each with a batch for it. None has dropout."""

import torch
import transformers
from torch import nn
from torch.nn import functional

VOCABULARY = 97
SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
DECODER = SIZES | {"vocab_size": VOCABULARY, "num_attention_heads": 4, "num_key_value_heads": 2}
ENCODER = SIZES | {"num_attention_heads": 4}
NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}


def text_batch():
    """The second row is padded."""
    tokens = torch.randint(3, VOCABULARY, (2, 12))
    mask = torch.ones_like(tokens)
    mask[1, 9:] = 0
    labels = tokens.masked_fill(mask == 0, -100)
    return {"input_ids": tokens, "attention_mask": mask, "labels": labels}


def image_batch(side=32):
    return {"pixel_values": torch.randn(4, 3, side, side), "labels": torch.tensor([0, 1, 1, 0])}


def llama():
    return transformers.LlamaForCausalLM(transformers.LlamaConfig(**DECODER)), text_batch()


def gpt2():
    config = transformers.GPT2Config(
        vocab_size=VOCABULARY, n_embd=32, n_layer=2, n_head=4, bos_token_id=1, eos_token_id=2
    )
    config.resid_pdrop = config.embd_pdrop = config.attn_pdrop = 0.0
    return transformers.GPT2LMHeadModel(config), text_batch()


def bert():
    config = transformers.BertConfig(vocab_size=VOCABULARY, **ENCODER, **NO_DROPOUT)
    return transformers.BertForMaskedLM(config), text_batch()


def vit():
    config = transformers.ViTConfig(image_size=32, patch_size=8, **ENCODER)
    return transformers.ViTForImageClassification(config), image_batch()


def resnet18():
    config = transformers.ResNetConfig(
        layer_type="basic", depths=[2, 2, 2, 2], hidden_sizes=[64, 128, 256, 512]
    )
    return transformers.ResNetForImageClassification(config), image_batch(64)


def whisper():
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 64}
    config = transformers.WhisperConfig(
        vocab_size=VOCABULARY,
        d_model=32,
        num_mel_bins=16,
        max_source_positions=20,
        **{f"{half}_{key}": size for half in ("encoder", "decoder") for key, size in sizes.items()},
        **dict.fromkeys(["pad_token_id", "bos_token_id", "decoder_start_token_id"], 1),
        eos_token_id=2,
    )
    batch = {"input_features": torch.randn(2, 16, 40), "labels": text_batch()["labels"]}
    return transformers.WhisperForConditionalGeneration(config), batch


class UNet(nn.Module):
    def __init__(self):
        super().__init__()

        def block(inputs, outputs):
            convolution = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
            return nn.Sequential(convolution, nn.GroupNorm(2, outputs), nn.SiLU())

        self.down = nn.ModuleList([block(3, 8), block(8, 16), block(16, 32)])
        self.enlarge = nn.ConvTranspose2d(32, 16, 2, stride=2)
        self.up = nn.ModuleList([block(32, 8), block(16, 8)])
        self.head = nn.Conv2d(8, 1, 1)

    def forward(self, images, masks):
        top = self.down[0](images)
        middle = self.down[1](nn.MaxPool2d(2)(top))
        bottom = self.down[2](functional.avg_pool2d(middle, 2))
        middle = self.up[0](torch.cat([self.enlarge(bottom), middle], 1))
        enlarged = functional.interpolate(middle, scale_factor=2, mode="bilinear")
        logits = self.head(self.up[1](torch.cat([enlarged, top], 1)))
        return {"loss": functional.binary_cross_entropy_with_logits(logits, masks)}


def unet():
    return UNet(), {"images": torch.randn(2, 3, 24, 24), "masks": torch.rand(2, 1, 24, 24).round()}


def t5():
    config = transformers.T5Config(
        vocab_size=VOCABULARY, d_model=32, d_kv=8, d_ff=64, num_layers=2, num_heads=4
    )
    config.dropout_rate, config.decoder_start_token_id = 0.0, 0
    return transformers.T5ForConditionalGeneration(config), text_batch()


def mixtral():
    config = transformers.MixtralConfig(num_local_experts=4, output_router_logits=True, **DECODER)
    return transformers.MixtralForCausalLM(config), text_batch()


def convnext():
    config = transformers.ConvNextConfig(num_stages=2, hidden_sizes=[16, 32], depths=[1, 1])
    return transformers.ConvNextForImageClassification(config), image_batch()


def swin():
    config = transformers.SwinConfig(
        image_size=32, embed_dim=16, depths=[2, 2], num_heads=[2, 4], window_size=4
    )
    config.drop_path_rate = 0.0
    return transformers.SwinForImageClassification(config), image_batch()


def clip():
    config = transformers.CLIPConfig(
        text_config=ENCODER | {"vocab_size": VOCABULARY, "bos_token_id": 1, "eos_token_id": 2},
        vision_config=ENCODER | {"image_size": 32, "patch_size": 8},
        projection_dim=16,
    )
    batch = {"input_ids": text_batch()["input_ids"], "pixel_values": torch.randn(2, 3, 32, 32)}
    return transformers.CLIPModel(config), batch | {"return_loss": True}


def mamba():
    config = transformers.MambaConfig(
        vocab_size=VOCABULARY, hidden_size=32, state_size=4, num_hidden_layers=2
    )
    return transformers.MambaForCausalLM(config), text_batch()


MODELS = [resnet18, llama, gpt2, bert, vit, whisper, unet, t5, mixtral, convnext, swin, clip, mamba]
