{{ fidelity() }}
