all: neighbours.tsv keywords.tsv

# One run makes both files (&: needs GNU Make 4.3). train.d lists all that the run read.
train.npz train.vocab.json &:
	bowcli tfidf corpus -c bowcli.yaml -o train.npz --depfile train.d

neighbours.tsv: train.npz
	bowcli similarity $< -c bowcli.yaml -o $@

keywords.tsv: train.npz
	bowcli show $< --keywords 5 -o $@

-include train.d
