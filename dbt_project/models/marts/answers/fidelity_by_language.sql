{{ fidelity('language') }}
