"""The files of the second OCR engine, PP-OCRv6 small, as their publisher lays them out."""

FOLDER_VARIABLE = "UNABRIDGED_MODELS"
"""It names the folder that holds these files. A child finds its models by it alone."""

DETECTOR = "PP-OCRv6_small_det_onnx/inference.onnx"
RECOGNISER = "PP-OCRv6_small_rec_onnx/inference.onnx"
ALPHABET = "PP-OCRv6_small_rec_onnx/inference.yml"
FILES = (DETECTOR, RECOGNISER, ALPHABET)

VISION_URL_VARIABLE = "UNABRIDGED_VISION_URL"
VISION_KEY_VARIABLE = "UNABRIDGED_VISION_KEY"
