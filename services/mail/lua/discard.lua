-- Deletes a mail whose parcel, if it has one, the ledger burns. Arguments: uid, mail id.

remove(...)
