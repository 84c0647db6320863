"""What the analyses of data share: samples, design matrices, regression, resampling and tests of independence."""
