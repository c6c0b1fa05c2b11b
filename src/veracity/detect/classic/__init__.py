"""The detectors of the literature: TF-IDF models, a recurrent network and fine-tuned encoders."""
