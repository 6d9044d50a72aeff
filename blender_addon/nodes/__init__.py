"""The node tree that holds a plant's settings, with nodes made from Sapwood's stages."""
