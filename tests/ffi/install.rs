//! An installed copy, from outside the checkout.
