"""The dual problem's solver: an initialisation that suits the Gram matrix, an active-set method, a certificate."""
