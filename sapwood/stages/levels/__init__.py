"""The stages that build a plant level by level. docs/levels.md describes them."""
