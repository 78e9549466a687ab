"""What any trained model of prepositions does: answer, be scored and be compared."""
