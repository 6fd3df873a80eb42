{{ fidelity('genus') }}
