"""Made-up fact-checks, as ClaimReview."""

import json

CLAIMS = [
    "The council has banned bicycles from the Harbour Bridge.",
    "Drinking sea water cures the flu in one day.",
    "The Tessaly lighthouse was sold to a hotel chain for one euro.",
    "A photograph shows a shark swimming in the flooded railway station.",
]


def write_fact_checks(file, rating="False"):
    reviews = [
        {
            "@context": "https://schema.org",
            "@type": "ClaimReview",
            "url": f"https://checks.example/{number}",
            "claimReviewed": claim,
            "datePublished": "2021-05-04",
            "author": {"@type": "Organization", "name": "Example Checks"},
            "reviewRating": {"@type": "Rating", "alternateName": rating},
        }
        for number, claim in enumerate(CLAIMS)
    ]
    file.write_text(json.dumps(reviews))
    return file
