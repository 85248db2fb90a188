# The word rule and the defaults of scikit-learn's vectorizers.
compat: sklearn
